"""Link scheduling in multi-hop networks of single- and multi-radio nodes."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
