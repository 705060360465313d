"""The node. No other package imports rclpy."""
