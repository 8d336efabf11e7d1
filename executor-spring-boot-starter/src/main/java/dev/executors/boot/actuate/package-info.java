/** The endpoint, the console and the health indicator. The rules for changing a pool are in the registry. */
@NullMarked
package dev.executors.boot.actuate;

import org.jspecify.annotations.NullMarked;
