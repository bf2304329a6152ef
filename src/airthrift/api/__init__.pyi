from . import backscatter as backscatter
from . import mesh as mesh
from .demonstration import demo as demo
from .studies import sweep as sweep
