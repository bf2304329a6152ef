"""The command line: parse, call one function of ``airthrift.api``, print."""
