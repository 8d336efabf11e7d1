/**
 * The registry: each pool's layered settings and their history. Not API. Start at
 * {@link dev.executors.boot.internal.registry.DefaultPoolRegistry}, which explains the locks.
 */
@NullMarked
package dev.executors.boot.internal.registry;

import org.jspecify.annotations.NullMarked;
