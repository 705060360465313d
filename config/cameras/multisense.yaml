# ros2 launch multisense_ros multisense_launch.py, on a model with an aux camera. Its disparity
# is in the left camera's frame, so the aux camera's depth is taken.
image: /multisense/aux/image_rect_color
camera_info: /multisense/aux/image_rect_color/camera_info
depth: /multisense/aux/depth
depth_camera_info: /multisense/aux/depth/camera_info
