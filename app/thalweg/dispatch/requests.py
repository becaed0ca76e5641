"""Every request that a client can make. The page's types are generated from these and their replies."""

from thalweg.core.errors import InputError
from thalweg.core.model import choose, validate
from thalweg.core.text import Text
from thalweg.protocol.kept_tables import KeepRequest, with_tables
from thalweg.protocol.request import Request, by_type
from thalweg.views.adapt import AdaptRequest
from thalweg.views.catalogue import CatalogueRequest, GalleryRequest
from thalweg.views.course.challenge import ChallengeRequest
from thalweg.views.course.syllabus import LessonRequest, SyllabusRequest
from thalweg.views.data import BatchRequest, CloudRequest, CurvesRequest
from thalweg.views.data_edit import PointRequest
from thalweg.views.detail import DetailRequest
from thalweg.views.experiments.basins import BasinsRequest
from thalweg.views.experiments.scaling import ScalingRequest
from thalweg.views.experiments.sweep import SweepRequest
from thalweg.views.exports.files import ExportRequest
from thalweg.views.exports.gif import CaughtUpRequest, GifRequest
from thalweg.views.landmarks import LandmarksRequest
from thalweg.views.landscape import LandscapeRequest
from thalweg.views.paths import RunRequest
from thalweg.views.qr import QrRequest
from thalweg.views.setup import DescribeRequest, LinkRequest, OpenRequest
from thalweg.views.spectrum import SpectrumRequest
from thalweg.views.surface import SurfaceRequest
from thalweg.views.table_check import CheckRequest, FileRequest, TablesRequest

# What any message may say about its replies, beside the request.
ENVELOPE = ("id", "language")

REQUESTS = by_type(
    AdaptRequest,
    BasinsRequest,
    BatchRequest,
    CatalogueRequest,
    CaughtUpRequest,
    ChallengeRequest,
    CheckRequest,
    CloudRequest,
    CurvesRequest,
    DescribeRequest,
    DetailRequest,
    ExportRequest,
    FileRequest,
    GalleryRequest,
    GifRequest,
    KeepRequest,
    LandmarksRequest,
    LandscapeRequest,
    LessonRequest,
    LinkRequest,
    OpenRequest,
    PointRequest,
    QrRequest,
    RunRequest,
    ScalingRequest,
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
    return validate(kind, with_tables({name: value for name, value in message.items() if name not in ENVELOPE}))
