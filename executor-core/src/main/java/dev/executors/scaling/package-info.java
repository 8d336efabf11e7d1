/** The advice on the size of a pool. Get it from {@code dev.executors.SizingAdvisor}. */
@NullMarked
package dev.executors.scaling;

import org.jspecify.annotations.NullMarked;
