# zed-ros2-wrapper 5.1 and later: ros2 launch zed_wrapper zed_camera.launch.py camera_model:=...
image: /zed/zed_node/rgb/color/rect/image
camera_info: /zed/zed_node/rgb/color/rect/camera_info
depth: /zed/zed_node/depth/depth_registered
depth_camera_info: /zed/zed_node/depth/camera_info
