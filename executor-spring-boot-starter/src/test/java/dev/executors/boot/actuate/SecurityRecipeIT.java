package dev.executors.boot.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.DocPage;
import org.junit.jupiter.api.Test;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.EndpointRequest;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

class SecurityRecipeIT {

    static class Recipe {
        @Bean
        @Order(1)
        SecurityFilterChain executorsSecurity(HttpSecurity http) throws Exception {
            var endpoint = EndpointRequest.to("executors");
            http.securityMatcher(endpoint);
            http.authorizeHttpRequests(requests -> {
                requests.requestMatchers(HttpMethod.GET).hasAnyRole("POOL_READER", "POOL_WRITER");
                requests.anyRequest().hasRole("POOL_WRITER");
            });
            http.httpBasic(Customizer.withDefaults());
            http.sessionManagement(session -> session.sessionCreationPolicy(SessionCreationPolicy.STATELESS));
            http.csrf(csrf -> csrf.ignoringRequestMatchers(endpoint));
            return http.build();
        }

        @Bean
        InMemoryUserDetailsManager users() {
            return new InMemoryUserDetailsManager(
                    User.withUsername("reader")
                            .password("{noop}test")
                            .roles("POOL_READER")
                            .build(),
                    User.withUsername("writer")
                            .password("{noop}test")
                            .roles("POOL_WRITER")
                            .build(),
                    User.withUsername("customer")
                            .password("{noop}test")
                            .roles("USER")
                            .build());
        }
    }

    private static String[] as(String user) {
        return new String[] {"Authorization", "Basic " + HttpHeaders.encodeBasicAuth(user, "test", UTF_8)};
    }

    @Test
    void readingAndWritingTakeDifferentRoles() {
        try (var app = new RunningApp(Recipe.class, RunningApp.WRITABLE, "executors.pools.orders.core-size=2")) {
            String orders = "executors/orders";
            String change = "{\"coreSize\": 3}";

            assertThat(app.get("").status()).isEqualTo(401);
            assertThat(app.send("POST", orders, change).status()).isEqualTo(401);
            assertThat(app.send("GET", orders + "/history", "", as("customer")).status())
                    .isEqualTo(403);
            assertThat(app.send("POST", orders, change, as("reader")).status()).isEqualTo(403);
            assertThat(app.send("DELETE", orders, "", as("reader")).status()).isEqualTo(403);
            assertThat(app.send("POST", orders, change, as("writer")).at("settings.coreSize"))
                    .isEqualTo(3);
            assertThat(app.send("GET", orders + "/history", "", as("reader")).at("history[0].user"))
                    .isEqualTo("writer");
        }
    }

    @Test
    void theManualShowsThisRecipe() {
        DocPage.named("security.md").assertShows("SecurityFilterChain", SecurityRecipeIT.class);
    }
}
