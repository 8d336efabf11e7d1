package dev.executors.boot.internal.beans;

import org.springframework.scheduling.TaskScheduler;

/** The type that the bean of a {@link PrimaryScheduler} shows: no executor, and nothing that Boot's scheduler is. */
public interface SchedulerStandIn extends TaskScheduler {}
