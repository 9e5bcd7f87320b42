# The five nodes, as five processes or as one.
launch:
  - arg: {name: namespace, default: ""}
  - arg: {name: image, default: image, description: "The camera's topic, raw or compressed"}
  - arg: {name: camera_info, default: camera_info, description: "By default, beside the image"}
  - arg: {name: depth, default: depth, description: "An aligned depth image, if there is one"}
  - arg: {name: model, default: from_config, description: "face68, face68_open, cat9 or a folder"}
  - arg: {name: ros4hri, default: from_config, description: "Publish under /humans"}
  - arg: {name: people_folder, default: from_config, description: "Know and save people here"}
  - arg: {name: target, default: from_config, description: "nearest, speaker or eye_contact"}
  - arg: {name: composed, default: "false", description: "Run the five nodes in one process"}
  - arg: {name: lap_timeout, default: from_config}
  - arg: {name: use_sim_time, default: from_config}
  - arg: {name: respawn, default: "true", description: "Start a node again if it dies"}
  - arg: {name: rviz, default: "false"}
  - arg: {name: config, default: "$(find-pkg-share pd2t_ros)/config/pd2t.yaml"}

  # Without these, each large image costs fresh pages of memory.
  - set_env: {name: MALLOC_MMAP_THRESHOLD_, value: "33554432"}
  - set_env: {name: MALLOC_TRIM_THRESHOLD_, value: "134217728"}

  - include: {file: $(find-pkg-share pd2t_ros)/launch/stop_on_error.launch.py}

  # RViz comes first: if it is not installed, the launch then fails before it starts our nodes.
  - node:
      pkg: rviz2
      exec: rviz2
      namespace: $(var namespace)
      args: -d $(find-pkg-share pd2t_ros)/config/pd2t.rviz
      if: $(var rviz)

  - node:
      <<: &node
        pkg: pd2t_ros
        namespace: $(var namespace)
        output: screen
        respawn: $(var respawn)
        respawn_delay: 1.0
        param:
          # A node takes each of these over the config file's value, unless it is from_config.
          - {name: launch.model, value: $(var model)}
          - {name: launch.ros4hri, value: $(var ros4hri)}
          - {name: launch.people_folder, value: $(var people_folder), type: str}
          - {name: launch.target, value: $(var target)}
          - {name: launch.lap_timeout, value: $(var lap_timeout)}
          - {name: launch.use_sim_time, value: $(var use_sim_time)}
          - {from: $(var config)}
        remap:
          - {from: image, to: $(var image)}
          - {from: camera_info, to: $(var camera_info)}
          - {from: depth, to: $(var depth)}
      exec: composed
      if: $(var composed)
  - node: {<<: *node, exec: box_tracker, unless: $(var composed)}
  - node: {<<: *node, exec: pictorial_detector, unless: $(var composed)}
  - node: {<<: *node, exec: localiser, unless: $(var composed)}
  - node: {<<: *node, exec: evaluator, unless: $(var composed)}
  - node: {<<: *node, exec: refiner, unless: $(var composed)}
