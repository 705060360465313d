<?xml version="1.0" encoding="UTF-8"?>
<!-- fastdds.xml for ROS_LOCALHOST_ONLY=1. It has no UDP transport, because ROS adds one on
     loopback, and one given here would reach the network all the same. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>images</transport_id>
      <type>SHM</type>
      <segment_size>67108864</segment_size>
      <port_queue_capacity>2048</port_queue_capacity>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="inconseg" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>images</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>1</sec><nanosec>0</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
