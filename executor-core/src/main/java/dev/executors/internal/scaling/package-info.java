/**
 * The rules and the mathematics behind sizing advice and adaptive growth. This is not API: a type is public only so that
 * {@code dev.executors} can call it, and it may change in any release.
 *
 * <p>Nothing here starts a thread or reads a clock, so the simulator in the tests runs the same code as a real pool. All
 * times are in seconds.
 */
@NullMarked
package dev.executors.internal.scaling;

import org.jspecify.annotations.NullMarked;
