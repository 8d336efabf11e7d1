/** Not API: what the engine and the diagnosis share. */
@NullMarked
package dev.executors.internal;

import org.jspecify.annotations.NullMarked;
