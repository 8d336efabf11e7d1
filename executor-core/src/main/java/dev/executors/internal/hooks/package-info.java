/** Not API: what the starter and the diagnosis need of a pool beyond what users do. */
@NullMarked
package dev.executors.internal.hooks;

import org.jspecify.annotations.NullMarked;
