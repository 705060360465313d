# zed-ros2-wrapper up to 5.0, which names the colour image differently.
image: /zed/zed_node/rgb/image_rect_color
camera_info: /zed/zed_node/rgb/camera_info
depth: /zed/zed_node/depth/depth_registered
depth_camera_info: /zed/zed_node/depth/camera_info
