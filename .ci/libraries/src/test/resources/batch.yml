executors:
  pools:
    imports:
      core-size: 4
      queue-capacity: 0
      rejection-policy: caller-runs
    jobs:                 # launch the job from here
      core-size: 1
