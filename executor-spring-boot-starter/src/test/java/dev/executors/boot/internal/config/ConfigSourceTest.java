package dev.executors.boot.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.MapPropertySource;

class ConfigSourceTest {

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
        ConfigSource adapted = ConfigSource.from(List.of(source)).get(0);

        for (int i = 0; i < 100; i++) {
            assertThat(adapted.find(Keys.name("executors.pools.orders", "max-size")))
                    .isNotNull();
        }

        assertThat(listings).hasValueLessThan(10);
    }
}
