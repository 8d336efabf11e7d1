# Each alert is for one pool in one instance. Point the runbook links at your own copy of the docs.
# A window of 4m always holds two samples, even if scrapes come once a minute and one is missed.
groups:
  - name: executors
    rules:
      # This one covers every pool, the web server and the connection pool too. Its labels name the culprit.
      # The `or` holds across a missed scrape. The verdict may change meanwhile, so the last two parts take the place of
      # `for`: the pool was there three minutes ago, and has not been calm since.
      - alert: ExecutorInTrouble
        expr: |
          (executor_verdict{verdict!~"healthy|unknown|paused|held-back|shut-down"}
            or ignoring (verdict, cause_pool, cause_task)
            last_over_time(executor_verdict{verdict!~"healthy|unknown|paused|held-back|shut-down"}[3m]))
          and ignoring (verdict, cause_pool, cause_task)
          last_over_time(executor_verdict[3m] offset 3m)
          unless ignoring (verdict, cause_pool, cause_task)
          last_over_time(executor_verdict{verdict=~"healthy|unknown|paused|held-back|shut-down"}[3m])
        labels:
          severity: warning
        annotations:
          summary: Pool {{ $labels.name }} on {{ $labels.instance }} is in trouble
          description: >-
            Verdict: {{ $labels.verdict }}.
            {{- if ne $labels.cause_pool "none" }} Cause: pool {{ $labels.cause_pool }}
            {{- if ne $labels.cause_task "none" }}, task {{ $labels.cause_task }}{{ end }}.{{ end }}
          runbook_url: docs/runbooks.md#executorintrouble

      # A task that its caller ran is not lost, and one that came during shutdown is expected.
      - alert: ExecutorRejecting
        expr: sum without (reason) (increase(executor_rejected_tasks_total{reason!~"caller-ran|shutdown"}[4m])) > 0
        labels:
          severity: warning
        annotations:
          summary: Pool {{ $labels.name }} on {{ $labels.instance }} is turning tasks away
          description: &why >-
            {{ with printf "executor_verdict{job=%q, instance=%q, name=%q}" $labels.job $labels.instance $labels.name | query }}
            {{- with (first .).Labels }}Verdict: {{ .verdict }}.
            {{- if ne .cause_pool "none" }} Cause: pool {{ .cause_pool }}
            {{- if ne .cause_task "none" }}, task {{ .cause_task }}{{ end }}.{{ end }}{{ end }}
            {{- else }}No verdict.{{ end }}
          runbook_url: docs/runbooks.md#executorrejecting

      # A task that its owner cancelled is not lost.
      - alert: ExecutorDropping
        expr: sum without (reason) (increase(executor_dropped_tasks_total{reason!="cancelled"}[4m])) > 0
        labels:
          severity: warning
        annotations:
          summary: Pool {{ $labels.name }} on {{ $labels.instance }} is dropping tasks that it accepted
          description: *why
          runbook_url: docs/runbooks.md#executordropping

      # These counters keep their buckets, whatever the application sets for its timers.
      # This alert and the next leave a pool that waits by design to ExecutorInTrouble.
      - alert: ExecutorWaitingTooLong
        expr: |
          histogram_quantile(0.95, rate(executor_waited_tasks_total[4m])) > 2.5
          unless last_over_time(executor_target_wait_seconds[4m]) > 2.5
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Tasks in pool {{ $labels.name }} on {{ $labels.instance }} wait more than 2.5s for a thread
          description: *why
          runbook_url: docs/runbooks.md#executorwaitingtoolong

      # The timers hear of a task only when it starts, so they are silent about a pool that starts none.
      # The first part is the quicker. The second holds across a missed scrape, which leaves the first with no data.
      # The third part is for an adopted pool, which knows how many tasks wait but not for how long.
      - alert: ExecutorStalled
        expr: |
          ((executor_queue_oldest_seconds > 0 and increase(executor_completed_tasks_total[2m]) == 0)
          or
          (min_over_time(executor_queue_oldest_seconds[4m]) > 0 and increase(executor_completed_tasks_total[4m]) == 0)
          or
          (min_over_time(executor_queued_tasks[4m]) > 0 and increase(executor_completed_tasks_total[4m]) == 0
            and last_over_time(executor_overridden[4m])
            unless last_over_time(executor_queue_oldest_seconds[4m])
            unless min_over_time(executor_queued_tasks[4m]) <= max_over_time(executor_delayed_tasks[4m])))
          unless last_over_time(executor_target_wait_seconds[4m]) > 60
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: Pool {{ $labels.name }} on {{ $labels.instance }} has waiting tasks and finishes none
          description: *why
          runbook_url: docs/runbooks.md#executorstalled

      # The wait outlasts the window, so that one failure in a quiet pool is not enough.
      - alert: ExecutorFailing
        expr: rate(executor_failed_tasks_total[5m]) / rate(executor_completed_tasks_total[5m]) > 0.05
        for: 6m
        labels:
          severity: warning
        annotations:
          summary: More than 5% of the tasks in pool {{ $labels.name }} on {{ $labels.instance }} fail
          description: *why
          runbook_url: docs/runbooks.md#executorfailing

      # The last sample stands in for a missed one, so the wait is longer than one sample can last.
      - alert: ExecutorReloadFailed
        expr: last_over_time(executor_reload_failing[4m]) == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} refused its pools' new configuration"
          runbook_url: docs/runbooks.md#executorreloadfailed

      # The wait leaves room for a short override during an incident.
      - alert: ExecutorReloadShadowed
        expr: last_over_time(executor_reload_shadowed[4m]) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} does not run with the reloaded configuration"
          runbook_url: docs/runbooks.md#executorreloadshadowed

      - alert: ExecutorRevertOverdue
        expr: last_over_time(executor_revert_overdue[4m]) > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot undo a timed change or a trial"
          runbook_url: docs/runbooks.md#executorrevertoverdue
