from pathlib import Path

from setuptools import find_packages, setup

NAME = "inconseg_ros"


def shared(folder):
    """The folder's tree, as data files under share/, where ament looks for it."""
    files = [path for path in sorted(Path(folder).rglob("*")) if path.is_file()]
    return [(f"share/{NAME}/{path.parent}", [str(path)]) for path in files if path.suffix != ".pyc"]


# colcon reads these values, so they are here and not in pyproject.toml.
TRAIN = [
    "torch>=2.4",
    "torchvision",
    "timm>=1.0.9",
    "accelerate>=1.0",
    "torchmetrics",
    "safetensors",
    "onnx",
]
ROS = [
    "ros-rclpy[fastrtps]==7.1.6",
    *(f"ros-{name}-msgs==5.3.6" for name in ("sensor", "stereo", "diagnostic", "visualization")),
]
BENCH = ["onnxruntime", "psutil"]
DEV = [
    "pytest",
    "pytest-xdist",
    "hypothesis",
    "ruff",
    "mypy",
    "types-PyYAML",
    "import-linter",
    *BENCH,
    "colcon-common-extensions",
    "empy==3.3.4",
    'tensorrt-rtx-cu13; platform_machine == "x86_64"',
]

setup(
    name=NAME,
    version="0.1.0",
    description="Real-time pothole and obstacle segmentation for ROS 2",
    license="Apache-2.0",
    python_requires=">=3.10",  # a robot runs it in ROS's own Python, which is 3.10 on Humble
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"lib/{NAME}", ["scripts/segment_node", "scripts/inconseg"]),
        *shared("config"),
        *shared("launch"),
        *shared("models"),
    ],
    install_requires=[
        "numpy",
        "opencv-python-headless",
        "openvino>=2026.4",
        "rosbags>=0.11",
        "pillow",
        "pydantic>=2",
        "typer>=0.12",
        "rich",
        "platformdirs",
        "filelock",
        "pyyaml",
    ],
    extras_require={
        "ros": ROS,
        "train": TRAIN,
        "tensorrt": ["tensorrt>=10.3", "torch>=2.4", "onnx"],
        "bench": [*TRAIN, *BENCH],
        "dev": DEV,
        "recipe": ["transformers"],
        "test": ["pytest"],
    },
    entry_points={
        "console_scripts": [
            f"inconseg = {NAME}.cli.main:main",
            f"segment_node = {NAME}.ros.main:main",
        ]
    },
)
