package app;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

@Entity
public class Owner {
    @Id
    int id;
    String name;
    Instant joined;
    @ElementCollection
    List<String> pets = new ArrayList<>();
}
