from .models import train as train
from .networks import generate as generate
from .networks import inspect as inspect
from .planning import plan as plan
from .planning import verify as verify
from .simulation import compare as compare
from .simulation import simulate as simulate
