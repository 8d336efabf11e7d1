/**
 * Reads the keys under {@code executors}, at the start and on a reload.
 *
 * <ol>
 *   <li>{@code ConfigurationLoader} takes the environment's property sources, and adds the {@code WatchedFile}.
 *   <li>{@code KeyCheck} and {@code VariableCheck} find the names of the pools, and refuse unknown keys.
 *   <li>{@code KeyTable} holds the entries of each known key, and {@code ConfigBinder} parses them.
 *   <li>{@code PoolBinder} merges a pool's values over the defaults, and has the core check them.
 * </ol>
 *
 * <p>No step stops at a fault. All faults go to {@code Problems}, which also decides how their values are shown.
 */
@NullMarked
package dev.executors.boot.internal.config;

import org.jspecify.annotations.NullMarked;
