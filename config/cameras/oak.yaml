# ros2 launch depthai_ros_driver camera.launch.py, which aligns depth to colour by default.
image: /oak/rgb/image_raw
camera_info: /oak/rgb/camera_info
depth: /oak/stereo/image_raw
depth_camera_info: /oak/stereo/camera_info
