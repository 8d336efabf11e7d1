spring.kafka.listener.concurrency: 2

executors:
  pools:
    consumers:
      core-size: 2        # the sum of every listener's concurrency
      max-size: 4         # room for a container that restarts
      queue-capacity: 0
      rejection-policy: abort
      run-timeout: none
