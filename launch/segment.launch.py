"""Start the node on a camera or a bag, with rviz2 if asked."""

from pathlib import Path

import yaml
from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from inconseg_ros.ros.transport import profile_variables
from launch import Action, LaunchContext, LaunchDescription

CONFIG = Path(get_package_share_directory("inconseg_ros")) / "config"
CAMERAS = sorted(path.stem for path in CONFIG.glob("cameras/*.yaml"))
TOPICS = {
    "image": "The rectified colour image; a name that ends in /compressed takes only that.",
    "disparity": "The disparity image.",
    "depth": "The depth image, registered to the colour image.",
    "camera_info": "The colour image's calibration.",
    "depth_camera_info": "The depth image's calibration.",
}
PARAMETERS = {
    "model": "A model folder, or the name of a bundled model.",
    "backend": "auto, tensorrt, torch or openvino.",
    "precision": "auto, fp32, half or int8.",
}
OTHERS = {
    "namespace": "The node's namespace.",
    "params_file": "Parameters to set, in the form of config/segment.yaml.",
    "bag": "A bag to replay, on simulated time.",
    "fixed_frame": "rviz2's fixed frame; with no tf, give the image's frame_id.",
}
SWITCH = ["true", "false", "True", "False"]
ENGINE_BUILD = 1800  # seconds for which a bag waits for the node


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "camera", default_value="", choices=["", *CAMERAS], description="A preset."
            ),
            *(
                DeclareLaunchArgument(name, default_value="", description=description)
                for name, description in (TOPICS | PARAMETERS | OTHERS).items()
            ),
            DeclareLaunchArgument(
                "rviz", default_value="false", choices=SWITCH, description="Open rviz2."
            ),
            DeclareLaunchArgument(
                "use_sim_time",
                default_value="",
                choices=["", *SWITCH],
                description="Follow /clock; by default, only with a bag.",
            ),
            OpaqueFunction(function=processes),
        ]
    )


def processes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    topics = camera_topics(given)
    simulated = given["use_sim_time"] or ("true" if given["bag"] else "")
    clock = [{"use_sim_time": simulated.lower() == "true"}] if simulated else []
    shared = {"output": "screen", "additional_env": profile_variables(CONFIG)}
    namespace = given["namespace"] or None

    actions: list[Action] = [
        Node(
            package="inconseg_ros",
            executable="segment_node",
            namespace=namespace,
            parameters=parameters(given) + clock,
            remappings=list(topics.items()),
            on_exit=stop_on_failure if given["bag"] else None,  # or the bag would go on waiting
            **shared,
        )
    ]
    if given["bag"]:
        options = ["--clock", f"--wait={ENGINE_BUILD}"]
        if not topics:
            options += "--as-inputs", f"--namespace={full_namespace(given)}"
        command = ["inconseg", "replay", *options, "--", str(Path(given["bag"]).expanduser())]
        actions.append(ExecuteProcess(cmd=command, name="bag", on_exit=stop_on_failure, **shared))
    if given["rviz"].lower() == "true":
        frame = ["-f", given["fixed_frame"]] if given["fixed_frame"] else []
        actions.append(
            Node(
                package="rviz2",
                executable="rviz2",
                namespace=namespace,
                arguments=["-d", str(CONFIG / "segment.rviz"), *frame],
                parameters=clock,
                **shared,
            )
        )
    return actions


def camera_topics(given: dict[str, str]) -> dict[str, str]:
    """The preset's remappings, under those given by name."""
    preset = CONFIG / "cameras" / f"{given['camera']}.yaml"
    topics = yaml.safe_load(preset.read_text()) if given["camera"] else {}
    topics |= {name: given[name] for name in TOPICS if given[name]}
    if topics.get("image", "").endswith("/compressed"):
        topics["image/compressed"] = topics.pop("image")
    return topics


def parameters(given: dict[str, str]) -> list[object]:
    """The user's file, under the arguments that were given. The node holds the defaults."""
    files = [Path(given["params_file"]).expanduser()] if given["params_file"] else []
    if files and not files[0].is_file():  # launch_ros would only warn, and go on without it
        raise FileNotFoundError(f"params_file {files[0]} does not exist: check the path")
    named = {
        name: ParameterValue(given[name], value_type=str) for name in PARAMETERS if given[name]
    }
    return [*files, named] if named else [*files]


def full_namespace(given: dict[str, str]) -> str:
    """Including one that an outer launch file has pushed."""
    return str(Path("/", given.get("ros_namespace", ""), given["namespace"]))


def stop_on_failure(event: ProcessExited, context: LaunchContext) -> Action | None:
    return Shutdown() if event.returncode and not context.is_shutdown else None
