/** Layered settings, their history and the registry. Not API. */
@NullMarked
package dev.executors.boot.internal.registry;

import org.jspecify.annotations.NullMarked;
