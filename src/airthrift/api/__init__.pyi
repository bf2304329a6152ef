from . import backscatter as backscatter
from . import mesh as mesh
from .studies import sweep as sweep
