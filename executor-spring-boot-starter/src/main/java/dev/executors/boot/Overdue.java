package dev.executors.boot;

import java.time.Instant;

/**
 * A timed change or a trial that should have ended, and is still in force. The registry keeps trying to end it.
 *
 * @param since when it should have ended
 * @param reason what is in the way, in whole sentences
 */
public record Overdue(Instant since, String reason) {}
