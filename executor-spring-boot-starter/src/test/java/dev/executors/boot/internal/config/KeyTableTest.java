package dev.executors.boot.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.env.MapPropertySource;

class KeyTableTest {
    @Test
    void aLookupDoesNotListTheKeysOfAMutableSourceAgain() {
        AtomicInteger listings = new AtomicInteger();
        var source = new MapPropertySource("arguments", Map.of("executors.pools.orders.maxSize", "4")) {
            @Override
            public String[] getPropertyNames() {
                listings.incrementAndGet();
                return super.getPropertyNames();
            }
        };
        KeyTable keys =
                new ConfigBinder(List.of(source), ValueDisplay.AS_WRITTEN, new DefaultListableBeanFactory()).keys;

        assertThat(keys.first("executors.pools.orders", Keys.SETTINGS)).containsOnlyKeys("max-size");
        assertThat(listings).hasValue(1);
    }
}
