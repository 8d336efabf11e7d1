/** Watches each pool for incidents, and gets them out of the process. Not API. */
@NullMarked
package dev.executors.boot.internal.incident;

import org.jspecify.annotations.NullMarked;
