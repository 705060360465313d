# Every parameter, at its default. Copy the lines to change, and pass the file as params_file:=.
/**:
  ros__parameters:
    model: ""                 # a model folder or a bundled model's name; empty for the default
    backend: auto             # auto, tensorrt, torch, openvino
    precision: auto           # auto, fp32, half, int8
    threads: 0                # the most cores that openvino takes; 0 is all of them
    autostart: true           # false leaves configuring and activating to a lifecycle manager

    sync: nearest             # nearest, or message_filters' exact or approximate
    sync_tolerance: 0.02      # the most seconds between a pair's stamps, 0 to 1

    # For drivers that get these wrong. 0 takes the driver's.
    focal_length: 0.0         # in the disparity image's pixels, up to 100000
    baseline: 0.0             # metres, up to 10
    depth_unit: 0.0           # metres in one unit of the depth image, up to 1000
    assume_registered: false  # fuse depth even if its frame or intrinsics differ from the colour's

    max_range: 30.0           # metres beyond which clouds hold no points, 0.1 to 1000
    ignore_mask: ""           # an image that is white where the camera sees the robot's own body

    # Each input and output has these three, under the topic's full name after remapping.
    qos_overrides:
      /image:
        subscription:
          reliability: auto     # auto (as the publishers offer), reliable, best_effort
          durability: volatile  # volatile, transient_local; camera infos default to auto
          depth: 5              # messages queued, 1 to 1000
      /inconseg/mask:
        publisher:
          reliability: reliable
          durability: volatile
          depth: 5
