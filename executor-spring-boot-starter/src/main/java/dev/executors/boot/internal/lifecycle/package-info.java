/** Lets the pools finish their work when the application stops. */
@NullMarked
package dev.executors.boot.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
