# isaac_ros_ess: the rectified left image that goes in, and the disparity that comes out.
image: left/image_rect
camera_info: left/camera_info_rect
disparity: disparity
