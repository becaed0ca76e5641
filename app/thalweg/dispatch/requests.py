"""Every request that a client can make. The page's types are generated from these and their replies."""

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.core.validation import choose, validate
from thalweg.course.challenge import ChallengeRequest
from thalweg.course.syllabus import LessonRequest, SyllabusRequest
from thalweg.editing.adapt import AdaptRequest
from thalweg.editing.catalogue import CatalogueRequest, GalleryRequest
from thalweg.editing.data_edit import PointRequest
from thalweg.editing.framing import FrameRequest
from thalweg.editing.setup import DescribeRequest, LinkRequest, OpenRequest
from thalweg.editing.table_check import CheckRequest, FileRequest, TablesRequest
from thalweg.experiments.basins import BasinsRequest
from thalweg.experiments.scaling import ScalingRequest
from thalweg.experiments.sweep import SweepRequest
from thalweg.exports.files import ExportRequest
from thalweg.exports.gif import CaughtUpRequest, GifRequest
from thalweg.exports.qr import QrRequest
from thalweg.panels.classes import BoundaryRequest, ExamplesRequest
from thalweg.panels.data import BatchRequest, CloudRequest, CurvesRequest
from thalweg.panels.detail import DetailRequest
from thalweg.panels.feasible import FeasibleRequest
from thalweg.panels.landmarks import LandmarksRequest
from thalweg.panels.landscape import LandscapeRequest
from thalweg.panels.lasso_path import LassoPathRequest
from thalweg.panels.paths import RunRequest
from thalweg.panels.projection import ProjectionRequest
from thalweg.panels.seeds import SeedsRequest
from thalweg.panels.spectrum import CurvatureRequest, SpectrumRequest
from thalweg.panels.surface import SurfaceRequest
from thalweg.protocol.kept_tables import KeepRequest
from thalweg.protocol.request import Request, by_type

# What any message may say beside its request.
ENVELOPE = {"id", "language", "owner"}

REQUESTS = by_type(
    AdaptRequest,
    BasinsRequest,
    BatchRequest,
    BoundaryRequest,
    CatalogueRequest,
    CaughtUpRequest,
    ChallengeRequest,
    CheckRequest,
    CloudRequest,
    CurvatureRequest,
    CurvesRequest,
    DescribeRequest,
    DetailRequest,
    ExamplesRequest,
    ExportRequest,
    FeasibleRequest,
    FileRequest,
    FrameRequest,
    GalleryRequest,
    GifRequest,
    KeepRequest,
    LandmarksRequest,
    LandscapeRequest,
    LassoPathRequest,
    LessonRequest,
    LinkRequest,
    OpenRequest,
    PointRequest,
    ProjectionRequest,
    QrRequest,
    RunRequest,
    ScalingRequest,
    SeedsRequest,
    SpectrumRequest,
    SurfaceRequest,
    SweepRequest,
    SyllabusRequest,
    TablesRequest,
)


def kind_of(message: object) -> type[Request]:
    if not isinstance(message, dict):
        raise InputError(Text("A message is a JSON object with a “type”."))
    return choose(REQUESTS, message.get("type"), "type")


def read_request(message: dict[str, object]) -> Request:
    kind = kind_of(message)
    ignored = ENVELOPE - kind.model_fields.keys()
    return validate(kind, {name: value for name, value in message.items() if name not in ignored})
