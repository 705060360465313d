# Costmaps from Nav2's stock layers. Replace these two sections of your Nav2 parameters.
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
      plugins: [camera_layer, pothole_layer, inflation_layer]

      # Marks what is in view, and clears what has moved on.
      camera_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        combination_method: 1
        min_obstacle_height: -0.5
        max_obstacle_height: 2.0
        observation_sources: obstacles structure floor
        # What the model marks, however low, and whether or not depth sees it.
        obstacles:
          topic: /inconseg/obstacles
          data_type: PointCloud2
          min_obstacle_height: -0.5
          max_obstacle_height: 2.0
          marking: true
          clearing: false
          obstacle_max_range: 5.0
          expected_update_rate: 1.0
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
      plugins: [camera_layer, pothole_layer, inflation_layer]

      # Marks what is in view, and clears what has moved on.
      camera_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        combination_method: 1
        min_obstacle_height: -0.5
        max_obstacle_height: 2.0
        observation_sources: obstacles structure floor
        # What the model marks, however low, and whether or not depth sees it.
        obstacles:
          topic: /inconseg/obstacles
          data_type: PointCloud2
          min_obstacle_height: -0.5
          max_obstacle_height: 2.0
          marking: true
          clearing: false
          obstacle_max_range: 5.0
          expected_update_rate: 1.0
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
