<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's default shared-memory segment is 512 kB, less than one image, so a best-effort
     publisher overwrites a frame while it is still being read. The segment belongs to the
     publisher: give this profile to the camera's driver too (docs/node.md, "Transport"). -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>images</transport_id>
      <type>SHM</type>
      <segment_size>67108864</segment_size>
      <port_queue_capacity>2048</port_queue_capacity>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>network</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="inconseg" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>images</transport_id>
        <transport_id>network</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <builtin>
        <discovery_config>
          <!-- A process that starts later can miss our greeting, and then waits for the next
               announcement: 3 s by default. -->
          <leaseAnnouncement><sec>1</sec><nanosec>0</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
