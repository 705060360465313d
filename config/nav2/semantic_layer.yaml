# Costmaps with a cost per class, through kiwicampus/semantic_segmentation_layer.
# Replace these two sections of your Nav2 parameters.
# Heights are in the costmap's global frame, whose z = 0 is taken to be the floor.
# docs/nav2.md explains the layers.

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      robot_base_frame: base_link
      robot_radius: 0.3
      update_frequency: 5.0
      publish_frequency: 2.0
      rolling_window: true
      width: 10
      height: 10
      resolution: 0.05
      plugins: [semantic_layer, camera_layer, pothole_layer, inflation_layer]

      semantic_layer:
        plugin: semantic_segmentation_layer::SemanticSegmentationLayer
        combination_method: 1
        use_approximate_time_sync: false  # the stamps are identical
        observation_sources: camera
        camera:
          segmentation_topic: /inconseg/mask
          confidence_topic: /inconseg/confidence
          labels_topic: /inconseg/label_info
          pointcloud_topic: /inconseg/points
          use_cost_selection: true  # or confident road pixels outvote a pothole
          min_obstacle_distance: 0.3
          max_obstacle_distance: 5.0
          tile_map_decay_time: 1.0
          # Every class of the model must be named below.
          class_types: [free, standing, hole]
          free:
            classes: [background]
            base_cost: 0
            max_cost: 0
            mark_confidence: 0
            samples_to_max_cost: 0
            dominant_priority: false
          standing:
            classes: [positive]
            base_cost: 254
            max_cost: 254
            mark_confidence: 0
            samples_to_max_cost: 0
            dominant_priority: true
          hole:
            classes: [negative]
            base_cost: 254
            max_cost: 254
            mark_confidence: 0
            samples_to_max_cost: 0
            dominant_priority: true

      # Marks what is in view, and clears what has moved on.
      camera_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        combination_method: 1
        min_obstacle_height: -0.5
        max_obstacle_height: 2.0
        observation_sources: structure floor
        # Walls, poles and plants.
        structure:
          topic: /inconseg/points
          data_type: PointCloud2
          min_obstacle_height: 0.2
          max_obstacle_height: 2.0
          marking: true
          clearing: false
          obstacle_max_range: 4.0
          expected_update_rate: 1.0
        # Seeing the floor clears the way to it.
        floor:
          topic: /inconseg/points
          data_type: PointCloud2
          min_obstacle_height: -0.5
          max_obstacle_height: 0.2
          marking: false
          clearing: true
          raytrace_min_range: 0.6  # where your camera first sees the floor
          raytrace_max_range: 6.0
          expected_update_rate: 1.0

      # Never cleared by rays, which pass over a hole.
      pothole_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        combination_method: 1
        min_obstacle_height: -0.5
        max_obstacle_height: 2.0
        observation_sources: potholes
        # On the road's surface, give or take the error in TF.
        potholes:
          topic: /inconseg/potholes
          data_type: PointCloud2
          min_obstacle_height: -0.5
          max_obstacle_height: 0.5
          marking: true
          clearing: false
          obstacle_max_range: 4.0
          expected_update_rate: 1.0

      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        cost_scaling_factor: 3.0
        inflation_radius: 0.7

global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: map
      robot_base_frame: base_link
      robot_radius: 0.3
      update_frequency: 1.0
      publish_frequency: 1.0
      # With a map, drop the next three lines and put your static_layer first.
      rolling_window: true
      width: 40
      height: 40
      resolution: 0.05
      plugins: [semantic_layer, camera_layer, pothole_layer, inflation_layer]

      semantic_layer:
        plugin: semantic_segmentation_layer::SemanticSegmentationLayer
        combination_method: 1
        use_approximate_time_sync: false  # the stamps are identical
        observation_sources: camera
        camera:
          segmentation_topic: /inconseg/mask
          confidence_topic: /inconseg/confidence
          labels_topic: /inconseg/label_info
          pointcloud_topic: /inconseg/points
          use_cost_selection: true  # or confident road pixels outvote a pothole
          min_obstacle_distance: 0.3
          max_obstacle_distance: 5.0
          tile_map_decay_time: 1.0
          # Every class of the model must be named below.
          class_types: [free, standing, hole]
          free:
            classes: [background]
            base_cost: 0
            max_cost: 0
            mark_confidence: 0
            samples_to_max_cost: 0
            dominant_priority: false
          standing:
            classes: [positive]
            base_cost: 254
            max_cost: 254
            mark_confidence: 0
            samples_to_max_cost: 0
            dominant_priority: true
          hole:
            classes: [negative]
            base_cost: 254
            max_cost: 254
            mark_confidence: 0
            samples_to_max_cost: 0
            dominant_priority: true

      # Marks what is in view, and clears what has moved on.
      camera_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        combination_method: 1
        min_obstacle_height: -0.5
        max_obstacle_height: 2.0
        observation_sources: structure floor
        # Walls, poles and plants.
        structure:
          topic: /inconseg/points
          data_type: PointCloud2
          min_obstacle_height: 0.2
          max_obstacle_height: 2.0
          marking: true
          clearing: false
          obstacle_max_range: 4.0
          expected_update_rate: 1.0
        # Seeing the floor clears the way to it.
        floor:
          topic: /inconseg/points
          data_type: PointCloud2
          min_obstacle_height: -0.5
          max_obstacle_height: 0.2
          marking: false
          clearing: true
          raytrace_min_range: 0.6  # where your camera first sees the floor
          raytrace_max_range: 6.0
          expected_update_rate: 1.0

      # Never cleared by rays, which pass over a hole.
      pothole_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        combination_method: 1
        min_obstacle_height: -0.5
        max_obstacle_height: 2.0
        observation_sources: potholes
        # On the road's surface, give or take the error in TF.
        potholes:
          topic: /inconseg/potholes
          data_type: PointCloud2
          min_obstacle_height: -0.5
          max_obstacle_height: 0.5
          marking: true
          clearing: false
          obstacle_max_range: 4.0
          expected_update_rate: 1.0

      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        cost_scaling_factor: 3.0
        inflation_radius: 0.7
