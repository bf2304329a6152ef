"""From measurements to models: collecting, fitting and evaluating."""
