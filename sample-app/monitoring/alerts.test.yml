# promtool test rules alerts.test.yml
rule_files:
  - alerts.yml
evaluation_interval: 30s

tests:
  - name: a busy but healthy pool, with a short queue, callers that help, cancellations and 1% failures
    interval: 30s
    input_series:
      - series: 'executor_completed_tasks_total{instance="a:8080", name="orders"}'
        values: 0+30000x40
      - series: 'executor_failed_tasks_total{instance="a:8080", name="orders"}'
        values: 0+300x40
      - series: 'executor_queue_oldest_seconds{instance="a:8080", name="orders"}'
        values: 0.8+0x40
      - series: 'executor_rejected_tasks_total{instance="a:8080", name="orders", reason="full"}'
        values: 0+0x40
      - series: 'executor_rejected_tasks_total{instance="a:8080", name="orders", reason="caller-ran"}'
        values: 0+500x40
      - series: 'executor_dropped_tasks_total{instance="a:8080", name="orders", reason="cancelled"}'
        values: 0+100x40
      - series: 'executor_dropped_tasks_total{instance="a:8080", name="orders", reason="expired"}'
        values: 0+0x40
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="0.1"}'
        values: 0+10000x40
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="2.5"}'
        values: 0+29700x40
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="10.0"}'
        values: 0+30000x40
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="+Inf"}'
        values: 0+30000x40
      - series: 'executor_reload_failing{instance="a:8080"}'
        values: 0+0x40
    promql_expr_test:
      - {eval_time: 5m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - {eval_time: 10m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - {eval_time: 20m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}

  - name: an idle pool with old rejections, one failure, and a restart
    interval: 30s
    input_series:
      - series: 'executor_completed_tasks_total{instance="a:8080", name="orders"}'
        values: 7+0x5 8+0x14 0+0x20
      - series: 'executor_failed_tasks_total{instance="a:8080", name="orders"}'
        values: 0+0x5 1+0x14 0+0x20
      - series: 'executor_queue_oldest_seconds{instance="a:8080", name="orders"}'
        values: 0+0x40
      - series: 'executor_rejected_tasks_total{instance="a:8080", name="orders", reason="full"}'
        values: 40+0x20 0+0x20
      - series: 'executor_rejected_tasks_total{instance="a:8080", name="orders", reason="shutdown"}'
        values: 0+0x19 3 0+0x20
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="0.1"}'
        values: 8+0x20 0+0x20
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="2.5"}'
        values: 8+0x20 0+0x20
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="10.0"}'
        values: 8+0x20 0+0x20
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="+Inf"}'
        values: 8+0x20 0+0x20
    promql_expr_test:
      - {eval_time: 4m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - {eval_time: 7m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - {eval_time: 9m30s, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - {eval_time: 11m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - {eval_time: 20m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}

  - name: a burst of rejections, which then ends
    interval: 30s
    input_series:
      - series: 'executor_rejected_tasks_total{instance="a:8080", name="orders", reason="full"}'
        values: 0+0x9 25+0x20
      - series: 'executor_rejected_tasks_total{instance="a:8080", name="orders", reason="discarded"}'
        values: 0+0x30
    alert_rule_test:
      - {eval_time: 4m, alertname: ExecutorRejecting, exp_alerts: []}
      - eval_time: 5m
        alertname: ExecutorRejecting
        exp_alerts:
          - exp_labels: {instance: "a:8080", name: orders, severity: warning}
            exp_annotations:
              summary: Pool orders on a:8080 is turning tasks away
              description: No verdict.
              runbook_url: docs/runbooks.md#executorrejecting
      - {eval_time: 9m, alertname: ExecutorRejecting, exp_alerts: []}

  - name: tasks expire in the queue
    interval: 30s
    input_series:
      - series: 'executor_dropped_tasks_total{instance="a:8080", name="orders", reason="expired"}'
        values: 0+0x9 5+5x20
    alert_rule_test:
      - {eval_time: 4m, alertname: ExecutorDropping, exp_alerts: []}
      - eval_time: 6m
        alertname: ExecutorDropping
        exp_alerts:
          - exp_labels: {instance: "a:8080", name: orders, severity: warning}
            exp_annotations:
              summary: Pool orders on a:8080 is dropping tasks that it accepted
              description: No verdict.
              runbook_url: docs/runbooks.md#executordropping

  - name: a fifth of the tasks wait for long
    interval: 30s
    input_series:
      - series: 'executor_target_wait_seconds{instance="a:8080", name="orders"}'
        values: 0.1+0x30
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="0.1"}'
        values: 0+50x30
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="2.5"}'
        values: 0+80x30
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="10.0"}'
        values: 0+100x30
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="+Inf"}'
        values: 0+100x30
    alert_rule_test:
      - {eval_time: 4m, alertname: ExecutorWaitingTooLong, exp_alerts: []}
      - eval_time: 7m
        alertname: ExecutorWaitingTooLong
        exp_alerts:
          - exp_labels: {instance: "a:8080", name: orders, severity: warning}
            exp_annotations:
              summary: Tasks in pool orders on a:8080 wait more than 2.5s for a thread
              description: No verdict.
              runbook_url: docs/runbooks.md#executorwaitingtoolong

  - name: every worker sticks after five minutes
    interval: 30s
    input_series:
      - series: 'executor_target_wait_seconds{instance="a:8080", name="orders"}'
        values: 10+0x30
      - series: 'executor_completed_tasks_total{instance="a:8080", name="orders"}'
        values: 0+100x10 1000+0x20
      - series: 'executor_queue_oldest_seconds{instance="a:8080", name="orders"}'
        values: 0+0x10 30+30x20
    alert_rule_test:
      - {eval_time: 7m, alertname: ExecutorStalled, exp_alerts: []}
      - eval_time: 9m
        alertname: ExecutorStalled
        exp_alerts:
          - exp_labels: {instance: "a:8080", name: orders, severity: critical}
            exp_annotations:
              summary: Pool orders on a:8080 has waiting tasks and finishes none
              description: No verdict.
              runbook_url: docs/runbooks.md#executorstalled

  - name: a tenth of the tasks fail
    interval: 30s
    input_series:
      - series: 'executor_completed_tasks_total{instance="a:8080", name="orders"}'
        values: 0+100x30
      - series: 'executor_failed_tasks_total{instance="a:8080", name="orders"}'
        values: 0+10x30
    alert_rule_test:
      - {eval_time: 5m, alertname: ExecutorFailing, exp_alerts: []}
      - eval_time: 8m
        alertname: ExecutorFailing
        exp_alerts:
          - exp_labels: {instance: "a:8080", name: orders, severity: warning}
            exp_annotations:
              summary: More than 5% of the tasks in pool orders on a:8080 fail
              description: No verdict.
              runbook_url: docs/runbooks.md#executorfailing

  - name: a half-written file, then a bad one that is later mended
    interval: 30s
    input_series:
      - series: 'executor_reload_failing{instance="a:8080"}'
        values: 0 0 1 0+0x6 1+0x9 0+0x10
    alert_rule_test:
      - {eval_time: 1m, alertname: ExecutorReloadFailed, exp_alerts: []}
      - {eval_time: 2m, alertname: ExecutorReloadFailed, exp_alerts: []}
      - eval_time: 7m
        alertname: ExecutorReloadFailed
        exp_alerts:
          - exp_labels: {instance: "a:8080", severity: warning}
            exp_annotations:
              summary: a:8080 refused its pools' new configuration
              runbook_url: docs/runbooks.md#executorreloadfailed
      - {eval_time: 11m, alertname: ExecutorReloadFailed, exp_alerts: []}

  # In the rest, a scrape comes each minute, 15 s after an evaluation. One that failed leaves a stale marker.
  - name: 500 tasks are rejected and 500 expire, while a scrape is missed
    interval: 15s
    input_series:
      - series: 'executor_rejected_tasks_total{instance="a:8080", name="orders", reason="full"}'
        values: _ 0 _ _ _ 0 _ _ _ 0 _ _ _ stale _ _ _ 500 _ _ _ 500 _ _ _ 500 _ _ _ 500 _ _
      - series: 'executor_dropped_tasks_total{instance="a:8080", name="orders", reason="expired"}'
        values: _ 0 _ _ _ 0 _ _ _ 0 _ _ _ stale _ _ _ 500 _ _ _ 500 _ _ _ 500 _ _ _ 500 _ _
    promql_expr_test:
      - {eval_time: 4m, expr: 'ALERTS', exp_samples: []}
      - eval_time: 5m
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        exp_samples:
          - {labels: '{alertname="ExecutorRejecting"}', value: 1}
          - {labels: '{alertname="ExecutorDropping"}', value: 1}
      - eval_time: 6m
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        exp_samples:
          - {labels: '{alertname="ExecutorRejecting"}', value: 1}
          - {labels: '{alertname="ExecutorDropping"}', value: 1}
      - {eval_time: 7m, expr: 'ALERTS', exp_samples: []}

  - name: long waits, failures and a refused reload fire at each of the 8 evaluations after a missed scrape
    interval: 15s
    input_series:
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="2.5"}'
        values: _ 0 _ _ _ 80 _ _ _ 160 _ _ _ 240 _ _ _ 320 _ _ _ 400 _ _ _ 480 _ _ _ 560 _ _ _ stale _ _ _ 720 _ _ _ 800 _ _ _ 880 _ _ _ 960 _ _
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="60.0"}'
        values: _ 0 _ _ _ 80 _ _ _ 160 _ _ _ 240 _ _ _ 320 _ _ _ 400 _ _ _ 480 _ _ _ 560 _ _ _ stale _ _ _ 720 _ _ _ 800 _ _ _ 880 _ _ _ 960 _ _
      - series: 'executor_waited_tasks_total{instance="a:8080", name="orders", le="+Inf"}'
        values: _ 0 _ _ _ 100 _ _ _ 200 _ _ _ 300 _ _ _ 400 _ _ _ 500 _ _ _ 600 _ _ _ 700 _ _ _ stale _ _ _ 900 _ _ _ 1000 _ _ _ 1100 _ _ _ 1200 _ _
      - series: 'executor_completed_tasks_total{instance="a:8080", name="orders"}'
        values: _ 0 _ _ _ 100 _ _ _ 200 _ _ _ 300 _ _ _ 400 _ _ _ 500 _ _ _ 600 _ _ _ 700 _ _ _ stale _ _ _ 900 _ _ _ 1000 _ _ _ 1100 _ _ _ 1200 _ _
      - series: 'executor_failed_tasks_total{instance="a:8080", name="orders"}'
        values: _ 0 _ _ _ 10 _ _ _ 20 _ _ _ 30 _ _ _ 40 _ _ _ 50 _ _ _ 60 _ _ _ 70 _ _ _ stale _ _ _ 90 _ _ _ 100 _ _ _ 110 _ _ _ 120 _ _
      - series: 'executor_reload_failing{instance="a:8080"}'
        values: _ 1 _ _ _ 1 _ _ _ 1 _ _ _ 1 _ _ _ 1 _ _ _ 1 _ _ _ 1 _ _ _ 1 _ _ _ stale _ _ _ 1 _ _ _ 1 _ _ _ 1 _ _ _ 1 _ _
    promql_expr_test:
      - eval_time: 12m
        expr: 'sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[3m45s]))'
        exp_samples:
          - {labels: '{alertname="ExecutorWaitingTooLong"}', value: 8}
          - {labels: '{alertname="ExecutorFailing"}', value: 8}
          - {labels: '{alertname="ExecutorReloadFailed"}', value: 8}

  - name: a stall fires at each of the 8 evaluations after a missed scrape
    interval: 15s
    input_series:
      - series: 'executor_completed_tasks_total{instance="a:8080", name="orders"}'
        values: _ 7 _ _ _ 7 _ _ _ 7 _ _ _ 7 _ _ _ 7 _ _ _ 7 _ _ _ 7 _ _ _ 7 _ _ _ stale _ _ _ 7 _ _ _ 7 _ _ _ 7 _ _ _ 7 _ _
      - series: 'executor_queue_oldest_seconds{instance="a:8080", name="orders"}'
        values: _ 0 _ _ _ 60 _ _ _ 120 _ _ _ 180 _ _ _ 240 _ _ _ 300 _ _ _ 360 _ _ _ 420 _ _ _ stale _ _ _ 540 _ _ _ 600 _ _ _ 660 _ _ _ 720 _ _
    promql_expr_test:
      - eval_time: 12m
        expr: 'sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[3m45s]))'
        exp_samples:
          - {labels: '{alertname="ExecutorStalled"}', value: 8}

  - name: a moment's wait in a quiet pool and a half-written file, each seen once before a missed scrape
    interval: 15s
    input_series:
      - series: 'executor_completed_tasks_total{instance="a:8080", name="orders"}'
        values: _ 7 _ _ _ 7 _ _ _ 7 _ _ _ 7 _ _ _ 7 _ _ _ stale _ _ _ 8 _ _ _ 8 _ _
      - series: 'executor_queue_oldest_seconds{instance="a:8080", name="orders"}'
        values: _ 0 _ _ _ 0 _ _ _ 0 _ _ _ 0 _ _ _ 0.1 _ _ _ stale _ _ _ 0 _ _ _ 0 _ _
      - series: 'executor_reload_failing{instance="a:8080"}'
        values: _ 0 _ _ _ 0 _ _ _ 0 _ _ _ 0 _ _ _ 1 _ _ _ stale _ _ _ 0 _ _ _ 0 _ _
    promql_expr_test:
      - {eval_time: 8m, expr: 'count_over_time(ALERTS{alertstate="firing"}[8m])', exp_samples: []}

  - name: adopted pools that are busy, wait for their time, keep few figures, or cannot be read; and one that is stalled
    interval: 30s
    input_series:
      - {series: 'executor_overridden{instance="a:8080", name="busy"}', values: 0+0x40}
      - {series: 'executor_queued_tasks{instance="a:8080", name="busy"}', values: 9+0x40}
      - {series: 'executor_completed_tasks_total{instance="a:8080", name="busy"}', values: 0+5x40}
      - {series: 'executor_overridden{instance="a:8080", name="nightly"}', values: 0+0x40}
      - {series: 'executor_queued_tasks{instance="a:8080", name="nightly"}', values: 2+0x40}
      - {series: 'executor_delayed_tasks{instance="a:8080", name="nightly"}', values: 2+0x40}
      - {series: 'executor_completed_tasks_total{instance="a:8080", name="nightly"}', values: 1+0x40}
      - {series: 'executor_overridden{instance="a:8080", name="uncounted"}', values: 0+0x40}
      - {series: 'executor_queued_tasks{instance="a:8080", name="uncounted"}', values: 9+0x40}
      - {series: 'executor_overridden{instance="a:8080", name="unreadable"}', values: 0+0x40}
      - {series: 'executor_queued_tasks{instance="a:8080", name="unreadable"}', values: 9+0x5 NaN+0x34}
      - {series: 'executor_completed_tasks_total{instance="a:8080", name="unreadable"}', values: 0+5x5 25+0x34}
      - {series: 'executor_queued_tasks{instance="a:8080", name="notAdopted"}', values: 2+0x40}
      - {series: 'executor_completed_tasks_total{instance="a:8080", name="notAdopted"}', values: 1+0x40}
      - {series: 'executor_overridden{instance="a:8080", name="tomcat"}', values: 0+0x40}
      - {series: 'executor_queued_tasks{instance="a:8080", name="tomcat"}', values: 0+0x9 50+0x30}
      - {series: 'executor_completed_tasks_total{instance="a:8080", name="tomcat"}', values: 0+100x9 900+0x30}
    promql_expr_test:
      - {eval_time: 9m, expr: 'count_over_time(ALERTS{alertstate="firing"}[9m])', exp_samples: []}
      - eval_time: 10m30s
        expr: 'count by (alertname, name) (count_over_time(ALERTS{alertstate="firing"}[10m]))'
        exp_samples:
          - {labels: '{alertname="ExecutorStalled", name="tomcat"}', value: 1}

  - name: a reloaded value is outranked for 10 minutes on one instance, and for good on another
    interval: 30s
    input_series:
      - {series: 'executor_reload_shadowed{instance="a:8080"}', values: 1+0x20 0+0x20}
      - {series: 'executor_reload_shadowed{instance="b:8080"}', values: 2+0x40}
    alert_rule_test:
      - eval_time: 16m
        alertname: ExecutorReloadShadowed
        exp_alerts:
          - exp_labels: {severity: warning, instance: "b:8080"}
            exp_annotations:
              summary: b:8080 does not run with the reloaded configuration
              runbook_url: docs/runbooks.md#executorreloadshadowed

  - name: a route holds every connection for five minutes, and each victim's alert names it
    interval: 30s
    input_series:
      - series: 'executor_verdict{instance="a:8080", name="tomcat", verdict="healthy", cause_pool="none", cause_task="none"}'
        values: 1+0x9 stale _x9 1+0x5
      - series: 'executor_verdict{instance="a:8080", name="tomcat", verdict="slowed", cause_pool="none", cause_task="none"}'
        values: _x10 1 1 stale
      - series: 'executor_verdict{instance="a:8080", name="tomcat", verdict="blocked", cause_pool="tomcat", cause_task="GET /reports/{year}"}'
        values: _x12 1+0x7 stale
      - series: 'executor_verdict{instance="a:8080", name="dataSource", verdict="healthy", cause_pool="none", cause_task="none"}'
        values: 1+0x9 stale _x9 1+0x5
      - series: 'executor_verdict{instance="a:8080", name="dataSource", verdict="overloaded", cause_pool="none", cause_task="none"}'
        values: _x10 1+0x9 stale
      - series: 'executor_verdict{instance="a:8080", name="orders", verdict="healthy", cause_pool="none", cause_task="none"}'
        values: 1+0x9 stale _x9 1+0x5
      - series: 'executor_verdict{instance="a:8080", name="orders", verdict="blocked", cause_pool="tomcat", cause_task="GET /reports/{year}"}'
        values: _x10 1+0x9 stale
      - series: 'executor_rejected_tasks_total{instance="a:8080", name="orders", reason="full"}'
        values: 0+0x10 9+9x8
    alert_rule_test:
      - {eval_time: 7m, alertname: ExecutorInTrouble, exp_alerts: []}
      - eval_time: 8m
        alertname: ExecutorInTrouble
        exp_alerts:
          - exp_labels: {instance: "a:8080", name: tomcat, verdict: blocked, cause_pool: tomcat, cause_task: "GET /reports/{year}", severity: warning}
            exp_annotations:
              summary: Pool tomcat on a:8080 is in trouble
              description: "Verdict: blocked. Cause: pool tomcat, task GET /reports/{year}."
              runbook_url: docs/runbooks.md#executorintrouble
          - exp_labels: {instance: "a:8080", name: orders, verdict: blocked, cause_pool: tomcat, cause_task: "GET /reports/{year}", severity: warning}
            exp_annotations:
              summary: Pool orders on a:8080 is in trouble
              description: "Verdict: blocked. Cause: pool tomcat, task GET /reports/{year}."
              runbook_url: docs/runbooks.md#executorintrouble
          - exp_labels: {instance: "a:8080", name: dataSource, verdict: overloaded, cause_pool: none, cause_task: "none", severity: warning}
            exp_annotations:
              summary: Pool dataSource on a:8080 is in trouble
              description: "Verdict: overloaded."
              runbook_url: docs/runbooks.md#executorintrouble
      - eval_time: 6m
        alertname: ExecutorRejecting
        exp_alerts:
          - exp_labels: {instance: "a:8080", name: orders, severity: warning}
            exp_annotations:
              summary: Pool orders on a:8080 is turning tasks away
              description: "Verdict: blocked. Cause: pool tomcat, task GET /reports/{year}."
              runbook_url: docs/runbooks.md#executorrejecting
      - {eval_time: 10m, alertname: ExecutorInTrouble, exp_alerts: []}

  - name: with a scrape a minute and one missed, trouble fires from its fourth minute on, and trouble that was seen once does not
    interval: 15s
    input_series:
      - series: 'executor_verdict{instance="a:8080", name="orders", verdict="blocked", cause_pool="none", cause_task="none"}'
        values: _ 1 _ _ _ 1 _ _ _ 1 _ _ _ 1 _ _ _ stale _ _ _ 1 _ _ _ 1 _ _
      - series: 'executor_verdict{instance="a:8080", name="mail", verdict="healthy", cause_pool="none", cause_task="none"}'
        values: _ 1 _ _ _ 1 _ _ _ 1 _ _ _ stale _ _ _ _ _ _ _ 1 _ _ _ 1 _ _
      - series: 'executor_verdict{instance="a:8080", name="mail", verdict="overloaded", cause_pool="none", cause_task="none"}'
        values: _x13 1 _ _ _ stale
    promql_expr_test:
      - eval_time: 7m
        expr: 'sum by (name) (count_over_time(ALERTS{alertstate="firing"}[7m]))'
        exp_samples:
          - {labels: '{name="orders"}', value: 8}

  - name: a batch pool whose tasks wait and run for minutes by design, one that is paused, and one that cannot be seen
    interval: 30s
    input_series:
      - series: 'executor_verdict{instance="a:8080", name="exports", verdict="healthy", cause_pool="none", cause_task="none"}'
        values: 1+0x40
      - series: 'executor_target_wait_seconds{instance="a:8080", name="exports"}'
        values: 3600+0x40
      - series: 'executor_queue_oldest_seconds{instance="a:8080", name="exports"}'
        values: 0+30x40
      - series: 'executor_completed_tasks_total{instance="a:8080", name="exports"}'
        values: 0+0x20 1+1x19
      - series: 'executor_waited_tasks_total{instance="a:8080", name="exports", le="2.5"}'
        values: 0+0x40
      - series: 'executor_waited_tasks_total{instance="a:8080", name="exports", le="60.0"}'
        values: 0+0x40
      - series: 'executor_waited_tasks_total{instance="a:8080", name="exports", le="+Inf"}'
        values: 0+0x20 1+1x19
      - series: 'executor_verdict{instance="a:8080", name="mail", verdict="paused", cause_pool="none", cause_task="none"}'
        values: 1+0x40
      - series: 'executor_verdict{instance="a:8080", name="legacy", verdict="unknown", cause_pool="none", cause_task="none"}'
        values: 1+0x40
    promql_expr_test:
      - {eval_time: 20m, expr: 'count_over_time(ALERTS[20m])', exp_samples: []}

  - name: a revert gets through at its second try, and a later one never does
    interval: 30s
    input_series:
      - {series: 'executor_revert_overdue{instance="a:8080"}', values: 0 1 0+0x7 1+0x10}
    alert_rule_test:
      - {eval_time: 3m, alertname: ExecutorRevertOverdue, exp_alerts: []}
      - eval_time: 8m
        alertname: ExecutorRevertOverdue
        exp_alerts:
          - exp_labels: {instance: "a:8080", severity: warning}
            exp_annotations:
              summary: a:8080 cannot undo a timed change or a trial
              runbook_url: docs/runbooks.md#executorrevertoverdue
