/** Watches pools that we did not make. It polls them, and infers for the recorder what they cannot tell. Not API. */
@NullMarked
package dev.executors.internal.observe;

import org.jspecify.annotations.NullMarked;
