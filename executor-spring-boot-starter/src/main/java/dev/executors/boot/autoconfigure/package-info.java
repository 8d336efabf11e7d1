/** The auto-configuration of the declared pools, and the description of their properties. */
@NullMarked
package dev.executors.boot.autoconfigure;

import org.jspecify.annotations.NullMarked;
