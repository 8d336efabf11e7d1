package dev.executors.boot.adapters.listeners;

/** Why a resize is not known to handle each message once, and what to do instead. */
final class UnsafeResize extends RuntimeException {
    /** It ends most fixes, since a listener can always be started with another size. */
    static final String RESTART = "change the listener's own concurrency and restart the application.";

    private static final long serialVersionUID = 1L;

    final String reason;
    final String fix;

    /**
     * @param reason a clause, to follow "as"
     * @param fix whole sentences
     */
    UnsafeResize(String reason, String fix) {
        super("The listener cannot be resized, as " + reason + ". " + fix);
        this.reason = reason;
        this.fix = fix;
    }

    /** Its fix is the given change, or else a restart. */
    static UnsafeResize unless(String change, String reason) {
        return new UnsafeResize(reason, change + ", or " + RESTART);
    }

    /** For a part that the application has put in the place of a library's. */
    static UnsafeResize unknown(String part, Object found, String change) {
        return unless(
                change,
                "its %s is a %s, with which a resize is not known to be safe"
                        .formatted(part, found.getClass().getName()));
    }
}
