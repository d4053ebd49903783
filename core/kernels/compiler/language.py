"""What kernels are written in, besides plain functions, numbers, tuples and `range`.

These are declarations for readers and type checkers; the `lower_*` modules give them their meaning. Kernels neither
allocate nor raise. Every `float` is 64 bits and every `int` 64 bits, whatever width a field stores it in.
Numba miscompiles `:=`, so kernels do without it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar

LANES = 8
CACHE_LINE = 64  # bytes

f32 = Annotated[float, "f4"]
i32 = Annotated[int, "i4"]
i16 = Annotated[int, "i2"]
i8 = Annotated[int, "i1"]

Item = TypeVar("Item")
Lane = Any  # a record seen through `lane`
Across = Any  # eight records seen through `across`


class Mask:
    """A truth value for each lane."""

    if TYPE_CHECKING:

        def __and__(self, other: "Mask") -> "Mask": ...
        def __or__(self, other: "Mask") -> "Mask": ...


class Wide:
    """Eight float32 lanes. A plain number in an expression stands in every lane."""

    if TYPE_CHECKING:

        def __add__(self, other: "Wide | float") -> "Wide": ...
        def __radd__(self, other: float) -> "Wide": ...
        def __sub__(self, other: "Wide | float") -> "Wide": ...
        def __rsub__(self, other: float) -> "Wide": ...
        def __mul__(self, other: "Wide | float") -> "Wide": ...
        def __rmul__(self, other: float) -> "Wide": ...
        def __truediv__(self, other: "Wide | float") -> "Wide": ...
        def __rtruediv__(self, other: float) -> "Wide": ...
        def __neg__(self) -> "Wide": ...
        def __abs__(self) -> "Wide": ...
        def __lt__(self, other: "Wide | float") -> Mask: ...
        def __le__(self, other: "Wide | float") -> Mask: ...
        def __gt__(self, other: "Wide | float") -> Mask: ...
        def __ge__(self, other: "Wide | float") -> Mask: ...
        def __getitem__(self, lane: int) -> float: ...


Real = TypeVar("Real", float, Wide)


@dataclass(frozen=True)
class Vector(Generic[Real]):
    """Operators act on each component. A number goes on the right."""

    x: Real
    y: Real
    z: Real

    if TYPE_CHECKING:

        def __add__(self, other: "Vector[Real] | Real | float") -> "Vector[Real]": ...
        def __sub__(self, other: "Vector[Real] | Real | float") -> "Vector[Real]": ...
        def __mul__(self, other: "Vector[Real] | Real | float") -> "Vector[Real]": ...
        def __truediv__(self, other: "Vector[Real] | Real | float") -> "Vector[Real]": ...
        def __neg__(self) -> "Vector[Real]": ...
        def __abs__(self) -> "Vector[Real]": ...
        def __getitem__(self, axis: int) -> Real: ...


Vec = Vector[float]
WideVec = Vector[Wide]


class Record:
    """Annotated fields in memory that Python owns. A value of this type is a reference."""


class Lined(Record):
    """It fills whole cache lines, so fields that are declared together are fetched together."""


class Counter(Lined):
    """A number that threads share."""

    value: int


class Span(Generic[Item]):
    """Items in memory that Python owns. As a field, `Annotated[Span[Item], n]` holds n of them in place."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> Item: ...
        def __setitem__(self, index: int, value: Item) -> None: ...
        def __len__(self) -> int: ...


Function = TypeVar("Function", bound=Callable[..., Any])
STAGES: dict[str, Callable[..., Any]] = {}


def stage(function: Function) -> Function:
    """Make an entry point: it takes one Record and returns an int."""
    STAGES[function.__name__] = function
    return function


def dot(a: Vector[Real], b: Vector[Real]) -> Real:
    raise NotImplementedError


def cross(a: Vector[Real], b: Vector[Real]) -> Vector[Real]:
    raise NotImplementedError


def sqrt(value: Real) -> Real:
    raise NotImplementedError


def lesser(a: Item, b: Item | float) -> Item:
    """`a if a < b else b`, for numbers, lanes and components."""
    raise NotImplementedError


def greater(a: Item, b: Item | float) -> Item:
    """`a if a > b else b`, for numbers, lanes and components."""
    raise NotImplementedError


def select(mask: Mask, chosen: Wide | float, otherwise: Wide | float) -> Wide:
    raise NotImplementedError


def splat(value: float) -> Wide:
    raise NotImplementedError


def lane_numbers() -> Wide:
    """0, 1, ... 7."""
    raise NotImplementedError


def lane_sum(value: Wide) -> float:
    """Adds in a fixed order, so every CPU gives the same bits."""
    raise NotImplementedError


def lane_max(value: Wide) -> Wide:
    """The greatest lane, in every lane."""
    raise NotImplementedError


def lane_bits(mask: Mask) -> int:
    """Bit i is set if lane i is true."""
    raise NotImplementedError


def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit; 64 if there is none."""
    raise NotImplementedError


def lane(record: Record, index: int) -> Lane:
    """A view of the record in which every Wide field is the one number in that lane."""
    raise NotImplementedError


def across(records: Span[Item], indices: Span[i32], spare: Item) -> Across:
    """A view of eight records in which every number is a Wide. A negative index stands for `spare`."""
    raise NotImplementedError


def copy_record(to: Item, source: Item) -> None:
    raise NotImplementedError


def prefetch(record: Record | Span[Any], lines: int) -> None:
    """Start fetching its first cache lines."""
    raise NotImplementedError


def prefetch_fields(record: Record, lines: int) -> None:
    """The same, for the lines that `layout.lines_of` found."""
    raise NotImplementedError


def tail(span: Span[Item], start: int) -> Span[Item]:
    """`span[start:]`."""
    raise NotImplementedError


def pack(linear: Vec, angular: Vec) -> Wide:
    """A row: the lanes x, y, z, 0 of one vector, then of the other."""
    raise NotImplementedError


def gather(rows: Span[Wide], indices: Span[i32]) -> tuple[WideVec, WideVec]:
    """Unpack eight rows, one to a lane."""
    raise NotImplementedError


def scatter(rows: Span[Wide], indices: Span[i32], linear: WideVec, angular: WideVec) -> None:
    """The reverse of `gather`. Row 0 is never written, so any number of lanes and threads may name it."""
    raise NotImplementedError


def add_to(counter: Counter, amount: int) -> int:
    """Return the value before. Like the next three, it is atomic, and orders the accesses around it."""
    raise NotImplementedError


def exchange(counter: Counter, value: int) -> int:
    raise NotImplementedError


def observe(counter: Counter) -> int:
    raise NotImplementedError


def publish(counter: Counter, value: int) -> None:
    raise NotImplementedError


def spin() -> None:
    """Tell the CPU that this thread is only waiting."""
    raise NotImplementedError


def call_system(address: int) -> None:
    """Call a C function that takes no arguments."""
    raise NotImplementedError


def task(function: Callable[[Any, Any, int], None]) -> int:
    """The address of a loop that calls a function of two records and an index. Any stage can run it."""
    raise NotImplementedError


def run_task(address: int, shared: Record, own: Record, start: int, end: int) -> bool:
    """Return whether a checked build met a bad index."""
    raise NotImplementedError


def pass_on_fault(faulted: bool) -> None:
    """End the stage with the bad index that one of its tasks met."""
    raise NotImplementedError
