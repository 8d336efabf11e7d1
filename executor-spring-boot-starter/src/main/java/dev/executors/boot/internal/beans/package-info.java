/** Builds the declared pools, makes them beans, and decides where they are injected. */
@NullMarked
package dev.executors.boot.internal.beans;

import org.jspecify.annotations.NullMarked;
