"""The kinds of test. Each turns a test into a run, and the run into a ruling.

`base.KindRunner` is their interface, and `model.problem.Kind` says what the other packages need to know of each.
An expected answer never enters the submission's sandbox.
"""

from judge.engine.kinds.base import KindRunner
from judge.engine.kinds.interaction import InteractionRunner
from judge.engine.kinds.streams import StreamsRunner
from judge.model.problem import Kind

RUNNERS: dict[Kind, type[KindRunner]] = {Kind.STREAMS: StreamsRunner, Kind.INTERACTION: InteractionRunner}
