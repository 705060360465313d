"""Which of a bag's topics are the camera's colour, its depth and their calibrations."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from itertools import takewhile
from typing import Literal

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.bag import Bag, Topic
from inconseg_ros.recordings.bag_messages import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    DISPARITY_IMAGE,
    IMAGE,
)
from inconseg_ros.sensing.depth import DEPTH_ENCODINGS
from inconseg_ros.sensing.messages import frame_id_of

NONE = "none"
# Pictures that drivers and this package publish beside the ones that are wanted.
BY_PRODUCTS = ("confidence", "cost", "disparity", "mask", "overlay")


@dataclass(frozen=True)
class CameraTopics:
    image: str | None = None
    depth: str | None = None  # a disparity or a depth image
    camera_info: str | None = None
    depth_camera_info: str | None = None

    @property
    def names(self) -> list[str]:
        return [name for name in astuple(self) if name]


BY_TYPE = CameraTopics()


@dataclass(frozen=True)
class _Candidate:
    name: str
    kind: Literal["colour", "grey", "depth", "disparity", "info"]
    frame_id: str

    def says(self, *words: str) -> bool:
        return any(word in self.name.lower() for word in words)

    def closeness(self, other: "_Candidate") -> int:
        """How many leading parts the two names share."""
        parts = zip(self.name.split("/"), other.name.split("/"), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], parts)))


def find_topics(bag: Bag, asked: CameraTopics = BY_TYPE) -> CameraTopics:
    """Fill in what was not `asked` for by name; "none" does without. `image` is always found."""
    kinds = (IMAGE, COMPRESSED_IMAGE, DISPARITY_IMAGE, CAMERA_INFO)
    found = [_inspect(bag, topic) for topic in bag.topics.values() if topic.type in kinds]
    images = [each for each in found if each.kind in ("colour", "grey")]
    depths = [each for each in found if each.kind in ("depth", "disparity")]
    infos = [each for each in found if each.kind == "info"]
    pictures = [each for each in found if each.kind in ("colour", "grey", "depth")]

    image = _settle("--image", asked.image, pictures, _best_images(images, depths))
    if image is None:
        held = ", ".join(bag.topics) or "no messages"
        raise InconsegError(f"{bag.path} has no colour image (it holds {held}): record one")
    depth = _settle("--depth", asked.depth, images + depths, _best_depths(depths, image))
    likely = _best_infos(infos, image, images + depths)
    info = _settle("--camera-info", asked.camera_info, infos, likely)
    likely = []
    if depth is not None and depth.kind != "disparity":
        others = [each for each in infos if each != info]
        likely = _best_infos(others, depth, images + depths, for_depth=True)
    depth_info = _settle("--depth-camera-info", asked.depth_camera_info, infos, likely)
    return CameraTopics(*(each.name if each else None for each in (image, depth, info, depth_info)))


def _inspect(bag: Bag, topic: Topic) -> _Candidate:
    message = bag.first(topic.name)
    frame_id = frame_id_of(message).lstrip("/")
    if topic.type in (CAMERA_INFO, DISPARITY_IMAGE):
        return _Candidate(
            topic.name, "info" if topic.type == CAMERA_INFO else "disparity", frame_id
        )
    encoding = message.encoding if topic.type == IMAGE else message.format.split(";")[0]
    named_depth = "depth" in topic.name.lower()
    # mono16 is a grey camera's too, so there the name decides.
    if encoding in DEPTH_ENCODINGS and (encoding != "mono16" or named_depth):
        return _Candidate(topic.name, "depth", frame_id)
    grey = encoding.startswith("mono") or encoding == "8UC1"
    return _Candidate(topic.name, "grey" if grey else "colour", frame_id)


def _best_images(images: list[_Candidate], depths: list[_Candidate]) -> list[_Candidate]:
    depth_frames = {each.frame_id for each in depths}
    names = {each.name for each in images}
    return _best(
        images,
        lambda each: not each.says(*BY_PRODUCTS),
        lambda each: each.kind == "colour",
        lambda each: each.name.removesuffix("/compressed") not in names - {each.name},
        lambda each: each.frame_id in depth_frames,
        lambda each: bool(depths) and not each.says("right"),
        lambda each: each.says("rect") or not _has_twin(each, images, "rect"),
        lambda each: not (each.says("left") and _has_twin(each, images, "/rgb/")),  # ZED sends both
    )


def _has_twin(image: _Candidate, images: list[_Candidate], word: str) -> bool:
    return any(other.says(word) and other.frame_id == image.frame_id for other in images)


def _best_depths(depths: list[_Candidate], image: _Candidate) -> list[_Candidate]:
    return _best(
        [
            each
            for each in depths
            if each != image and (each.kind == "disparity" or not _is_by_product(each))
        ],
        lambda each: each.frame_id == image.frame_id,
        lambda each: not each.says("inconseg/"),
        lambda each: each.kind == "disparity",
        lambda each: each.says("aligned", "registered"),
        lambda each: each.closeness(image),
        lambda each: not each.says("compressed"),
    )


def _is_by_product(depth: _Candidate) -> bool:
    last_parts = "/".join(depth.name.lower().split("/")[-2:])
    return any(word in last_parts for word in BY_PRODUCTS) and "depth" not in last_parts


def _best_infos(
    infos: list[_Candidate], image: _Candidate, pictures: list[_Candidate], for_depth: bool = False
) -> list[_Candidate]:
    def belongs(info: _Candidate) -> bool:
        rival = max((info.closeness(each) for each in pictures if each != image), default=0)
        lead = info.closeness(image) - rival
        if lead == 0:
            return info.says("depth") == for_depth or (image.says("depth") and not for_depth)
        same_frame = bool(info.frame_id) and info.frame_id == image.frame_id
        return lead > 0 or (same_frame and not for_depth and not info.says("depth", "right"))

    return _best(
        list(filter(belongs, infos)),
        lambda each: each.closeness(image),
        lambda each: each.frame_id == image.frame_id,
        lambda each: each.says("right") == image.says("right"),
        lambda each: each.says("rect") == image.says("rect"),
        lambda each: each.says("depth") == for_depth,
    )


def _best(candidates: list[_Candidate], *merits: Callable[[_Candidate], int]) -> list[_Candidate]:
    """Those that tie for first place, the merits counting in order."""
    scores = {each: [merit(each) for merit in merits] for each in candidates}
    return [each for each in candidates if scores[each] == max(scores.values())]


def _settle(
    option: str, asked: str | None, allowed: Sequence[_Candidate], best: Sequence[_Candidate]
) -> _Candidate | None:
    if asked == NONE:
        return None
    if asked is not None:
        best = [each for each in allowed if each.name.lstrip("/") == asked.lstrip("/")]
        if not best:
            choices = ", ".join(each.name for each in allowed) or NONE
            raise InconsegError(f"the bag has no {asked!r} for {option}: choose from {choices}")
    if len(best) > 1:
        choices = ", ".join(each.name for each in best)
        raise InconsegError(f"several of the bag's topics fit: give {option} one of {choices}")
    return best[0] if best else None
