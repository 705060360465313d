# ros2 launch stereo_image_proc stereo_image_proc.launch.py, in the same namespace as this node.
image: left/image_rect_color
camera_info: left/camera_info
disparity: disparity
