import java.io.*;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.formats.*;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.util.SimpleRenderer;

/** OWLAPI 4.5, which Protégé and ROBOT use, as the judge of an edited file. One tab-separated request a line. */
public class Saver {
    static final PrintStream OUT = new PrintStream(System.out, true, java.nio.charset.StandardCharsets.UTF_8);

    /** The file alone, without its imports, and never over the network. */
    static OWLOntology open(String path) throws Exception {
        File file = new File(path).getAbsoluteFile();
        OWLOntologyManager manager = OWLManager.createOWLOntologyManager();
        IRI nowhere = IRI.create(new File(file.getParentFile(), "not-imported"));
        manager.getIRIMappers().add((OWLOntologyIRIMapper) iri -> nowhere);
        manager.setOntologyLoaderConfiguration(manager.getOntologyLoaderConfiguration()
            .setMissingImportHandlingStrategy(MissingImportHandlingStrategy.SILENT));
        return manager.loadOntologyFromOntologyDocument(file);
    }

    static OWLDocumentFormat format(String syntax) {
        return switch (syntax) {
            case "RDF/XML" -> new RDFXMLDocumentFormat();
            case "OWL/XML" -> new OWLXMLDocumentFormat();
            case "Turtle" -> new TurtleDocumentFormat();
            case "Manchester" -> new ManchesterSyntaxDocumentFormat();
            case "OBO" -> new OBODocumentFormat();
            case "functional" -> new FunctionalSyntaxDocumentFormat();
            default -> throw new IllegalArgumentException(syntax);
        };
    }

    /** `save FILE SYNTAX COPY` keeps the file's prefixes, as Protégé does. */
    static void save(OWLOntology ontology, String syntax, String path) throws Exception {
        OWLDocumentFormat old = ontology.getOWLOntologyManager().getOntologyFormat(ontology), format = format(syntax);
        if (old.isPrefixOWLOntologyFormat() && format.isPrefixOWLOntologyFormat())
            format.asPrefixOWLOntologyFormat().copyPrefixesFrom(old.asPrefixOWLOntologyFormat());
        ontology.saveOntology(format, IRI.create(new File(path)));
    }

    /** `compare OLD NEW` lists the axioms of any kind that only one side has, with - or + in front. */
    static void compare(OWLOntology before, OWLOntology after) {
        onlyIn(before, after, "-");
        onlyIn(after, before, "+");
    }

    static void onlyIn(OWLOntology one, OWLOntology other, String sign) {
        for (OWLAxiom axiom : one.getAxioms()) {
            if (!other.containsAxiom(axiom) && axiom.getAnonymousIndividuals().isEmpty())
                OUT.println(sign + "\t" + new SimpleRenderer().render(axiom).replaceAll("[\t\r\n]", " "));
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.setOut(System.err);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = in.readLine()) != null; ) {
            String[] request = line.split("\t");
            try {
                if (request[0].equals("save")) save(open(request[1]), request[2], request[3]);
                else compare(open(request[1]), open(request[2]));
                OUT.println("=done");
            } catch (Exception error) {
                OUT.println("=failed\t" + error.toString().replaceAll("[\t\r\n]", " "));
            }
        }
        System.exit(0);
    }
}
