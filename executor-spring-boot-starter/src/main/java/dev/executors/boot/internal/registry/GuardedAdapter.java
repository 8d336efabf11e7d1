package dev.executors.boot.internal.registry;

import dev.executors.boot.PoolAdapter;
import java.util.Optional;

/** An adapter whose {@link #check} may refuse every change, for the way in which its pool is set up. */
public interface GuardedAdapter extends PoolAdapter {

    /** Why it does, and what to do instead, in whole sentences. Readers are shown this, and no setting to change. */
    Optional<String> whyFixed();
}
