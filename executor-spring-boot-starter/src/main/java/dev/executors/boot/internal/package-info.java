/** Not API: anything here may change in any release. */
@NullMarked
package dev.executors.boot.internal;

import org.jspecify.annotations.NullMarked;
