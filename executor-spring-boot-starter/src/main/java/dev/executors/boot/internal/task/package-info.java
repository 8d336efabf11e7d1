/** Connects the pools to Spring's task types, {@code @Async}, {@code @Scheduled} and MVC. */
@NullMarked
package dev.executors.boot.internal.task;

import org.jspecify.annotations.NullMarked;
