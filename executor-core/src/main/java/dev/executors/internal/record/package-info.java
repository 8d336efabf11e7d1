/**
 * The flight recorder, where readings of a pool are taken and kept. {@code ReadingSchedule} says when one is taken, {@code
 * LoadMeter} takes it, and {@code Recorder} keeps it. Diagnosis and scaling judge it. Not API.
 */
@NullMarked
package dev.executors.internal.record;

import org.jspecify.annotations.NullMarked;
