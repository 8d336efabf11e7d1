/** Finds who waits for a task: its kind, what it wraps, and the future that it would complete. It knows no pool. Not API. */
@NullMarked
package dev.executors.internal.task;

import org.jspecify.annotations.NullMarked;
