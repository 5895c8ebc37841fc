import java.io.*;
import java.util.stream.*;
import org.semanticweb.elk.owlapi.ElkReasonerFactory;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.reasoner.*;

/** ELK's classification of a file, without its imports. Reads one request a line: `classify FILE` or `list FILE`. */
public class Taxonomy {
    static final PrintStream OUT = new PrintStream(System.out, false, java.nio.charset.StandardCharsets.UTF_8);

    static OWLOntology open(String path) throws Exception {
        OWLOntologyManager manager = OWLManager.createOWLOntologyManager();
        IRI nowhere = IRI.create(new File(path + ".no-import"));
        manager.getIRIMappers().add((OWLOntologyIRIMapper) iri -> nowhere);
        manager.setOntologyLoaderConfiguration(manager.getOntologyLoaderConfiguration()
            .setMissingImportHandlingStrategy(MissingImportHandlingStrategy.SILENT));
        return manager.loadOntologyFromOntologyDocument(new File(path));
    }

    static String iris(Stream<OWLClass> classes) {
        return classes.map(c -> c.getIRI().toString()).collect(Collectors.joining(" "));
    }

    /** For each class: its IRI, its equivalents, its direct superclasses and all its superclasses. */
    static void list(OWLOntology ontology, OWLReasoner elk) {
        Stream.concat(ontology.classesInSignature(), elk.getTopClassNode().entities()).forEach(c -> OUT.println(String.join("\t",
            c.getIRI().toString(), iris(elk.getEquivalentClasses(c).entities()),
            iris(elk.getSuperClasses(c, true).entities()), iris(elk.getSuperClasses(c, false).entities()))));
    }

    public static void main(String[] arguments) throws Exception {
        System.setOut(System.err);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = in.readLine()) != null; OUT.flush()) {
            try {
                String[] request = line.split("\t");
                OWLOntology ontology = open(request[1]);
                OWLReasoner elk = new ElkReasonerFactory().createReasoner(ontology);
                if (elk.isConsistent()) {
                    elk.precomputeInferences(InferenceType.CLASS_HIERARCHY);
                    if (request[0].equals("list")) list(ontology, elk);
                }
                elk.dispose();
                OUT.println("=done");
            } catch (Exception error) {
                OUT.println("=failed\t" + error.toString().replaceAll("\\s", " "));
            }
        }
        System.exit(0);
    }
}
